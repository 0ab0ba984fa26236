// The strategy: give each legal move a score, and play one of the best.
//
// A view is the View message of proto/arena_sdk/v1/game.proto, with its fields in camelCase and
// its cards as strings, such as "CARD_GUARD". What you print with console.log shows in `arena play`.

const WEAKEST_FIRST = [
  "CARD_SPY",
  "CARD_GUARD",
  "CARD_PRIEST",
  "CARD_BARON",
  "CARD_HANDMAID",
  "CARD_PRINCE",
  "CARD_CHANCELLOR",
  "CARD_KING",
  "CARD_COUNTESS",
  "CARD_PRINCESS",
];

const strength = (card) => WEAKEST_FIRST.indexOf(card);

/** Returns one of view.legal.moves. Take chances from `random`, and your games can be repeated. */
export function play(view, random) {
  const moves = view.legal.moves;
  const scores = moves.map((move) => score(view, move));
  const top = Math.max(...scores);
  const best = moves.filter((_, index) => scores[index] === top);
  return best[Math.floor(random() * best.length)];
}

function score(view, move) {
  // A Chancellor's second decision: which card to keep.
  if (move.bottom.length > 0) return strength(move.keep);
  if (move.card === "CARD_PRINCESS") return -Infinity;

  const kept = view.hand[0] === move.card ? view.hand[1] : view.hand[0];
  // The stronger card wins if the pile runs out.
  const holding = strength(kept) / 100;
  // Seat 0 is a target too, so `if (move.target)` would be wrong.
  if (move.target === undefined) return holding;
  if (move.target === view.seat) return kept === "CARD_PRINCESS" ? -Infinity : -0.1;

  const chance = (test) => chanceOf(view, move.target, test);
  switch (move.card) {
    case "CARD_GUARD":
      return holding + chance((card) => card === move.guess);
    case "CARD_BARON":
      return (
        holding +
        chance((card) => strength(card) < strength(kept)) -
        2 * chance((card) => strength(card) > strength(kept))
      );
    case "CARD_PRINCE":
      return holding + chance((card) => card === "CARD_PRINCESS");
    default:
      return holding;
  }
}

/** How likely it is that the card in a seat's hand passes a test. */
function chanceOf(view, seat, test) {
  const known = view.players[seat].knownCard;
  const possible = known === "CARD_UNSPECIFIED" ? view.unseen : [known];
  return possible.filter(test).length / possible.length;
}
