// Run with `npm test`. A view here needs only the fields that the strategy reads.

import assert from "node:assert/strict";
import { test } from "node:test";

import { play } from "./strategy.js";

test("a Guard names the card that the target is known to hold", () => {
  const guard = (guess) => ({ card: "CARD_GUARD", target: 0, guess, bottom: [] });
  const view = {
    seat: 1,
    hand: ["CARD_GUARD", "CARD_GUARD"],
    players: [{ knownCard: "CARD_KING" }, { knownCard: "CARD_UNSPECIFIED" }],
    unseen: ["CARD_PRIEST", "CARD_PRIEST"],
    legal: { moves: [guard("CARD_PRIEST"), guard("CARD_KING")] },
  };
  assert.equal(play(view, () => 0).guess, "CARD_KING");
});
