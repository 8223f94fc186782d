# An agent that sends every request to one expensive model. "routerctl init --from" gives it a router.
agents:
  - name: support
    chat_model_connections:
      - {name: local, clazz: ollama, type: java, endpoint: "http://localhost:11434"}

    prompts:
      - name: tone
        messages:
          - {role: system, content: You answer a shop's customers. Be brief.}

    chat_model_setups:
      - name: main
        clazz: ollama
        type: java
        connection: local
        model: "qwen3:32b"
        prompt: tone
