package org.apache.flink.agents.api.chat.model.routing;

/** Not in Flink Agents 0.4: escalation is unreleased. */
public final class QualityVerdict {
    private final boolean escalate;
    private final String reason;
    private final Double score;

    public QualityVerdict(boolean escalate, String reason, Double score) {
        this.escalate = escalate;
        this.reason = reason;
        this.score = score;
    }

    public boolean isEscalate() {
        return escalate;
    }

    public String getReason() {
        return reason;
    }

    public Double getScore() {
        return score;
    }

    public static QualityVerdict accept() {
        return new QualityVerdict(false, null, null);
    }

    public static QualityVerdict escalate(String reason) {
        return new QualityVerdict(true, reason, null);
    }

    public static QualityVerdict escalate(String reason, double score) {
        return new QualityVerdict(true, reason, score);
    }
}
