"""The web application that `arena serve` runs."""

from __future__ import annotations

from fastapi import FastAPI

from arena.results import documents
from arena.results.standings import ladder_table
from arena.store.database import Database


def create_app(db: Database) -> FastAPI:
    app = FastAPI(title="Love Letter Arena", docs_url=None, redoc_url=None)

    @app.get("/health")
    def health() -> dict[str, str]:
        return {"status": "ok"}

    @app.get("/api/ratings")
    def ratings() -> documents.Document:
        with db.read() as session:
            return documents.ladder(ladder_table(session))

    return app
