// The entry that scripts/build-client bundles into rally.js.

export { BRAKE, MAX_STEER, MAX_TICKS, NITRO, RULES_VERSION, RULES_VERSIONS, THROTTLE, TICKS_PER_SECOND } from "../physics.js";
export { connect } from "./client.js";
export { RallyError } from "./requests.js";
export { loadRuleset } from "./rulesets.js";
export { maxTicks, replay, start, step } from "./simulation.js";
