"""What the demo's parts are called."""

CORPUS = "demo"
SIMULATED_RUN = "demo-joint"
