// Starts the page. Each part listens to the state, and the connection then fills the state.

import "./accuracy-chart.js";
import "./detail.js";
import "./list.js";
import "./masthead.js";
import "./own-ratings.js";
import "./search.js";
import "./taste-chart.js";
import "./upload.js";
import "./users.js";
import { connect } from "./connection.js";

connect();
