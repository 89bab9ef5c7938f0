package rules

// OutsideVariable is set in the environment of an app that `steady guard` synthesizes, and then judges itself.
const OutsideVariable = "STEADY_GUARD_OUTSIDE"
