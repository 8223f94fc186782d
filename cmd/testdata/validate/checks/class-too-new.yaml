# flags: --classpath built-for-21 --jdk 17
candidates: [small, big]
default_model: small
strategy_type: custom
strategy_executor_class: com.acme.Routers$ByTenant
