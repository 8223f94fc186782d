agent_name: helpdesk
actions: {}
resource_providers: {}
