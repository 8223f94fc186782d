chat_model_setups:
  - name: big
    clazz: com.acme.Model
    type: java
    prompt: {template: Be brief.}
