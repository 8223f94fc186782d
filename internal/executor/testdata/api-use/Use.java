import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.flink.agents.api.chat.messages.*;
import org.apache.flink.agents.api.chat.model.routing.*;

/** Uses Flink Agents 0.4's API as a job and its tests do, and prints what it gets. */
public class Use implements CustomRoutingExecutor {
    @Override
    public RoutingDecision route(RoutingStrategy strategy, RoutingContext context) {
        return RoutingDecision.builder("pro").reason(context.lastUserMessage()).build().withDecisionMs(2);
    }

    public static void main(String[] unused) {
        ToolCallBlock call = new ToolCallBlock("c", "find", Map.of());
        ToolResultBlock result = new ToolResultBlock("c", List.of(TextBlock.of("found")), false);
        MediaBlock audio = AudioBlock.fromBytes("audio/wav", new byte[4]);
        ChatMessage asked = ChatMessage.user(List.of(TextBlock.of("hi"), audio));
        ChatMessage called = ChatMessage.assistant(List.of(call)).withMetadata(Map.of("k", 1));
        List<ChatMessage> messages = List.of(ChatMessage.system(""), asked, called, ChatMessage.tool(result));
        RoutingContext context = new RoutingContext(UUID.randomUUID(), "r", messages, null, null);
        RoutingDecision decision = new Use().route(Strategies.custom(Use.class), context);
        System.out.println(List.of(
                decision.getReason(), decision.getDecisionMs(), result.getText(), call.getMetadata(),
                called.getToolCalls().equals(List.of(new ToolCallBlock("c", "find", null))),
                audio.getSource().getSizeBytes(), context.getDefaultModel()));

        List<Runnable> refused = List.of(
                () -> RoutingDecision.of(""),
                () -> RoutingDecision.builder(null),
                () -> new RoutingDecision("pro", true, null, null, null, null),
                () -> new ChatMessage(MessageRole.SYSTEM, List.of(audio)),
                () -> new ChatMessage(MessageRole.TOOL, "text"),
                () -> new ChatMessage(MessageRole.TOOL, List.of(result, result)),
                () -> ChatMessage.user(List.of(result)),
                () -> ChatMessage.assistant(List.of(call, call)),
                () -> DocumentBlock.fromUrl("application/pdf", ""),
                () -> Strategies.rules(Map.of("a", "(")),
                () -> Strategies.llm("judge").withMaxContextChars(0),
                () -> ModelRouter.of("a", "a").strategy(Strategies.llm("judge")).build(),
                () -> ModelRouter.of("a").strategy(Strategies.rules(Map.of("b", "x"))).build(),
                () -> ModelRouter.of("a").strategy(Strategies.llm("judge")).defaultModel("b").build());
        for (int i = 0; i < refused.size(); i++) {
            try {
                refused.get(i).run();
                System.out.println("accepted " + i);
            } catch (IllegalArgumentException expected) {
                // Flink refuses it too.
            }
        }
    }
}
