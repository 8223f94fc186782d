package org.apache.flink.agents.runtime.operator;

import org.apache.flink.agents.plan.AgentPlan;
import org.apache.flink.streaming.api.operators.AbstractStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.OneInputStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamMap;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;

/** A stand-in that holds a plan, and cannot run. */
public class ActionExecutionOperatorFactory<IN> extends AbstractStreamOperatorFactory<Object>
        implements OneInputStreamOperatorFactory<IN, Object> {
    private final AgentPlan anyName;

    public ActionExecutionOperatorFactory(AgentPlan plan) {
        anyName = plan;
    }

    @Override
    public <T extends StreamOperator<Object>> T createStreamOperator(StreamOperatorParameters<Object> unused) {
        throw new IllegalStateException("a cluster was started");
    }

    @Override
    @SuppressWarnings("rawtypes")
    public Class<? extends StreamOperator> getStreamOperatorClass(ClassLoader unused) {
        return StreamMap.class;
    }
}
