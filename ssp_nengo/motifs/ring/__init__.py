"""The ring attractor that every integrator and memory stands on."""
