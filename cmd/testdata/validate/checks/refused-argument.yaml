# flags: --flink 0.4
chat_model_connections:
  - {name: local, clazz: ollama, type: python, timeout: 30}
