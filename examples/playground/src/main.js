import { startLoops } from "./loops.js";
import { startStages } from "./stages.js";

startLoops();
startStages();
