"""The command that makes `master`'s weights, and its parts."""

import subprocess
import sys

import numpy as np
import pytest

from arena_sdk import Card
from arena_sdk.testing import make_view
from benchmarks.master import AgainstMasters
from example_bots.master import bot as master
from example_bots.master.bot import Networks, activations, appraise
from example_bots.training.master import course, learning, mimic, practice
from tests.support import ROOT


def test_gradients_are_the_slopes_of_the_loss():
    rng = np.random.default_rng(0)
    layers = [rng.normal(size=shape) for shape in [(5, 4), (13, 6)]]
    features, outcomes, worths = rng.normal(size=(3, 7)), rng.integers(12, size=7), rng.random(7)

    def loss():
        outputs = activations(layers, features)[-1]
        return np.mean((outputs[outcomes, range(7)] + outputs[-1] - worths) ** 2) / 2

    labels = np.array([outcomes, worths])
    found = learning.gradients(layers, features, labels, practice.valuing_slope)
    for layer, gradient in zip(layers, found, strict=True):
        for place in np.ndindex(layer.shape):
            before = loss()
            layer[place] += 1e-7
            assert (loss() - before) / 1e-7 == pytest.approx(gradient[place], abs=1e-3)


def test_a_little_practice_teaches_it_to_keep_the_princess_and_use_what_it_sees(monkeypatch):
    monkeypatch.setattr(learning, "BATCH", 512)
    rng = np.random.default_rng(0)
    apprentice = practice.Apprentice(practice.new_networks(rng))
    games = practice.Sparring(practice.Lesson(256, 2, "classic"), apprentice, [], rng)
    assert list(course.train(apprentice, [games], 80 * 256, rng))[-1] == 80 * 256
    found = appraise(make_view("guard princess", known={1: "king"}), apprentice.networks)
    assert found.best.guess is Card.KING
    assert min(found.chances, key=found.chances.get).card is Card.PRINCESS


def test_the_mimic_learns_to_rank_moves_as_search_does(monkeypatch):
    monkeypatch.setattr(learning, "BATCH", 256)
    rng = np.random.default_rng(0)
    layers = mimic.trained_mimic([(2, "classic")], 10, rng)
    apprentice = practice.Apprentice(practice.new_networks(rng))
    games = practice.Sparring(practice.Lesson(200, 2, "classic", mimics=1), apprentice, layers, rng)
    holding = games.batch.masks[:, Card.PRINCESS]
    played = games.choose(np.arange(200))[holding] == Card.PRINCESS
    assert len(played) > 15 and played.mean() < 0.1


def test_a_responder_that_has_learnt_nothing_wins_little_from_masters():
    rng = np.random.default_rng(0)
    games = AgainstMasters(40, practice.Apprentice(practice.new_networks(rng)), rng)
    games.step()
    assert games.share_won(40)[0] < 0.2


def test_the_command_saves_weights_that_the_bot_can_play(tmp_path):
    def train(*words):
        command = [sys.executable, "-m", "example_bots.training.master", *map(str, words)]
        return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)

    assert train(tmp_path / "mine.npz", "--moves", 1).stdout == f"Saved {tmp_path / 'mine.npz'}\n"
    saved = Networks.load(tmp_path / "mine.npz")
    for layers, shipped in zip(saved, master.TRAINED, strict=True):
        assert [layer.shape for layer in layers] == [layer.shape for layer in shipped]
    assert "a folder that exists" in train(tmp_path / "nowhere" / "mine.npz").stderr
