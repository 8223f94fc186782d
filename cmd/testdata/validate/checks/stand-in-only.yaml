candidates: [small, big]
default_model: small
strategy_type: custom
strategy_executor_class: com.acme.ByLength

# routerctl.yaml
executors:
  com.acme.ByLength: {stand_in: routerctl.Cheapest}
