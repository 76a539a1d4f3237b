// `npm run check` fails here unless rally.d.ts and the sources export the same names and types.

import * as declared from "../../leaderboard/static/client/rally.js";
import * as written from "../../leaderboard/static/client/source/index.js";

written satisfies typeof declared;
declared satisfies typeof written;
