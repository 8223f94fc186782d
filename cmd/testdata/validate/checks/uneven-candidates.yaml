agents:
  - name: helpdesk
    chat_model_setups:
      - {name: small, clazz: com.acme.Model, type: java}
      - {name: big, clazz: com.acme.Model, type: java, prompt: reply}
    prompts:
      - {name: reply, text: Answer in one line.}
    model_routers:
      - name: triage
        clazz: router
        type: java
        candidates: [small, big]
        default_model: small
        strategy_type: rule_based
        strategy_args:
          rules: {big: sql}
