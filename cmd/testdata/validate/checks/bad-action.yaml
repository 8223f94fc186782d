actions:
  answer: {name: answer, trigger_conditions: [_input_event]}
resource_providers: {}
