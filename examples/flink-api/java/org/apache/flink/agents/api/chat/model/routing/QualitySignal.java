package org.apache.flink.agents.api.chat.model.routing;

/** Not in Flink Agents 0.4: escalation is unreleased. */
public interface QualitySignal {
    QualityVerdict evaluate(QualityContext context) throws Exception;
}
