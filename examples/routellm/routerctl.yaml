version: 1
flink: "0.4"

# Assumed prices, in dollars per million tokens.
prices:
  models:
    weak: {input: 0.24, output: 0.24}
    strong: {input: 10, output: 30}
