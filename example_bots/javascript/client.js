// The protocol: one gRPC stream to the referee, with turns coming in and answers going out.

import { createHash } from "node:crypto";
import { fileURLToPath } from "node:url";

import grpc from "@grpc/grpc-js";
import protoLoader from "@grpc/proto-loader";

const PROTOCOL_VERSION = 1;
// Nothing is kept between turns, so an open game costs nothing.
const CONCURRENCY = 256;
// How long a finished answer may wait for others to share its message.
const LINGER_MS = 2;

/** Plays every turn with `play(view, random)`, until the referee ends the stream. */
export function run(play) {
  const { ARENA_ADDRESS: address, ARENA_TOKEN: token } = process.env;
  if (!address || !token) {
    console.error("The arena starts this program. Try it with: arena play . greedy");
    process.exit(2);
  }
  const stream = connect(address).play();
  stream.write({ hello: { token, protocolVersion: PROTOCOL_VERSION, concurrency: CONCURRENCY } });
  serve(stream, play).then(
    () => process.exit(0),
    (error) => {
      console.error(`The stream to the referee broke: ${error.message}`);
      process.exit(1);
    },
  );
}

function connect(address) {
  const definition = protoLoader.loadSync("arena_sdk/v1/referee.proto", {
    includeDirs: [fileURLToPath(new URL("proto", import.meta.url))],
    // A seed has 64 bits, which a number cannot hold.
    longs: String,
    enums: String,
    defaults: true,
  });
  const { RefereeService } = grpc.loadPackageDefinition(definition).arena_sdk.v1;
  return new RefereeService(address, grpc.credentials.createInsecure(), {
    "grpc.enable_http_proxy": 0,
  });
}

async function serve(stream, play) {
  // Welcome needs no reply. Nor does TimeUp: the late turn gets its answer like any other.
  for await (const { batch } of stream) {
    const turns = batch?.turns ?? [];
    let answers = [];
    let since = performance.now();
    for (const turn of turns) {
      answers.push(answer(turn, play));
      if (turn === turns.at(-1) || performance.now() - since > LINGER_MS) {
        await send(stream, answers);
        answers = [];
        since = performance.now();
      }
    }
  }
}

/** Node writes only while no code of ours runs, so wait for this before the next turn. */
function send(stream, answers) {
  // All but the last had to wait for it, so a late one is not the first's fault.
  const heldUp = answers.length > 1;
  return new Promise((sent) => stream.write({ answers: { answers, heldUp } }, sent));
}

function answer(turn, play) {
  const moves = [...turn.view.legal.moves];
  try {
    const choice = play(turn.view, randomFor(turn));
    const move = moves.indexOf(choice);
    if (move >= 0) return { turn: turn.id, move };
    const message = `returned ${JSON.stringify(choice)}, which is not an item of view.legal.moves`;
    return { turn: turn.id, failure: { kind: "FAILURE_KIND_ILLEGAL", message } };
  } catch (error) {
    const failure = { kind: "FAILURE_KIND_ERROR", message: `threw ${error}`, detail: error?.stack };
    return { turn: turn.id, failure };
  }
}

/** Like Math.random, but the numbers depend only on the game's seed and the position. */
function randomFor({ seed, view }) {
  const position = [seed, view.players.map((player) => player.tokens), view.events.length];
  let drawn = 0;
  return () => {
    const digest = createHash("sha256").update(`${position}/${drawn++}`).digest();
    return digest.readUInt32BE() / 2 ** 32;
  };
}
