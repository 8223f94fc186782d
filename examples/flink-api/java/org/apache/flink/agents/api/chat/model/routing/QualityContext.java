package org.apache.flink.agents.api.chat.model.routing;

import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.flink.agents.api.chat.messages.ChatMessage;
import org.apache.flink.agents.api.chat.messages.ChatResult;
import org.apache.flink.agents.api.tools.Tool;

/** Not in Flink Agents 0.4: escalation is unreleased. */
public final class QualityContext {
    private final UUID requestId;
    private final String router;
    private final String candidate;
    private final int tierIndex;
    private final List<String> tiers;
    private final List<ChatMessage> messages;
    private final Map<String, Object> promptArgs;
    private final ChatResult response;
    private final List<Tool> tools;

    public QualityContext(
            UUID requestId,
            String router,
            String candidate,
            int tierIndex,
            List<String> tiers,
            List<ChatMessage> messages,
            Map<String, Object> promptArgs,
            ChatResult response,
            List<Tool> tools) {
        this.requestId = requestId;
        this.router = router;
        this.candidate = candidate;
        this.tierIndex = tierIndex;
        this.tiers = tiers;
        this.messages = messages;
        this.promptArgs = promptArgs;
        this.response = response;
        this.tools = tools;
    }

    public UUID getRequestId() {
        return requestId;
    }

    public String getRouter() {
        return router;
    }

    public String getCandidate() {
        return candidate;
    }

    public int getTierIndex() {
        return tierIndex;
    }

    public List<String> getTiers() {
        return tiers;
    }

    public List<ChatMessage> getMessages() {
        return messages;
    }

    public Map<String, Object> getPromptArgs() {
        return promptArgs;
    }

    public ChatResult getResponse() {
        return response;
    }

    public List<Tool> getTools() {
        return tools;
    }
}
