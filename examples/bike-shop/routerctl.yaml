version: 1
flink: "0.4"
# Made-up prices for made-up models.
prices: {file: prices.json}
