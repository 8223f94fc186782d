candidates: [small, big]
default_model: small
strategy_type: custom
strategy_executor_class: routerctl.Classifier
strategy_args:
  model_file: router.model
  model_sha256: 6b86b273ff34fce19d6b804eff5a3f5747ada4eaa22f1d49c01e52ddb7875b4b
