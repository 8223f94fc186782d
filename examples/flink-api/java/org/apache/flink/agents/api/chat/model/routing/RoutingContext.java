package org.apache.flink.agents.api.chat.model.routing;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.flink.agents.api.chat.messages.ChatMessage;
import org.apache.flink.agents.api.chat.messages.MessageRole;

public final class RoutingContext {
    private final UUID requestId;
    private final String router;
    private final List<ChatMessage> messages;
    private final Map<String, Object> promptArgs;
    private final List<RoutingCandidate> candidates;
    private final String defaultModel;

    public RoutingContext(
            UUID requestId,
            String router,
            List<ChatMessage> messages,
            Map<String, Object> promptArgs,
            List<RoutingCandidate> candidates) {
        this(requestId, router, messages, promptArgs, candidates, null);
    }

    public RoutingContext(
            UUID requestId,
            String router,
            List<ChatMessage> messages,
            Map<String, Object> promptArgs,
            List<RoutingCandidate> candidates,
            String defaultModel) {
        this.requestId = requestId;
        this.router = router;
        this.messages = messages != null ? List.copyOf(messages) : List.of();
        this.promptArgs = Checks.frozen(promptArgs);
        this.candidates = candidates != null ? List.copyOf(candidates) : List.of();
        this.defaultModel = defaultModel;
    }

    public UUID getRequestId() {
        return requestId;
    }

    public String getRouter() {
        return router;
    }

    public List<ChatMessage> getMessages() {
        return messages;
    }

    public Map<String, Object> getPromptArgs() {
        return promptArgs;
    }

    public List<RoutingCandidate> getCandidates() {
        return candidates;
    }

    public Optional<String> getDefaultModel() {
        return Optional.ofNullable(defaultModel);
    }

    public String firstUserMessage() {
        return userTexts().findFirst().orElse("");
    }

    public String lastUserMessage() {
        return userTexts().reduce("", (earlier, later) -> later);
    }

    private Stream<String> userTexts() {
        return messages.stream().filter(m -> m.getRole() == MessageRole.USER).map(ChatMessage::getText);
    }
}
