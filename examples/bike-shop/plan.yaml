# The bike shop's support agent. Its router is a first guess: a short question is an easy one.
agents:
  - name: support
    chat_model_connections:
      # The shop's own server. run.sh sends the calls to its scripted one instead.
      - {name: models, clazz: ollama, type: java, endpoint: "http://models.invalid:11434"}
    prompts:
      - name: tone
        messages:
          - {role: system, content: You answer the customers of a bike shop. Be brief and kind.}
    chat_model_setups:
      - {name: small, clazz: ollama, type: java, connection: models, prompt: tone, model: scooter-3b}
      - {name: large, clazz: ollama, type: java, connection: models, prompt: tone, model: tandem-70b}
    model_routers:
      - name: triage
        clazz: router
        type: java
        candidates: [small, large]
        default_model: small
        fallback: true
        strategy_type: rule_based
        strategy_args:
          rules:
            large: '.{70}'
