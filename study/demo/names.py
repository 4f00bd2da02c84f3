"""What the demo's parts are called."""

CORPUS = "demo"
SIMULATED_RUN = "demo-top-1"
