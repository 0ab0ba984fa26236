// A Love Letter bot. The strategy is in strategy.js, and the protocol in client.js.

import { run } from "./client.js";
import { play } from "./strategy.js";

run(play);
