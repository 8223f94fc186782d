candidates: [small, big]
escalation_tiers: [small, big]
