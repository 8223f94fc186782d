// Written by routerctl learn. Do not edit: routerctl simulates exactly this code.
package routerctl;

import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.apache.flink.agents.api.chat.model.routing.CustomRoutingExecutor;
import org.apache.flink.agents.api.chat.model.routing.RoutingCandidate;
import org.apache.flink.agents.api.chat.model.routing.RoutingContext;
import org.apache.flink.agents.api.chat.model.routing.RoutingDecision;
import org.apache.flink.agents.api.chat.model.routing.RoutingStrategy;

/**
 * Routes by a linear model over the last user message and the prompt arguments.
 *
 * <p>The argument {@code model_file} names a resource of the job's jar, and {@code model_sha256}
 * is its hash. The class counts in integers and uses none of the JDK's Unicode tables, so every
 * JDK decides alike. It keeps no state between requests.
 */
public final class Classifier implements CustomRoutingExecutor {
    private static final long serialVersionUID = 1L;
    private static final int VERSION = 1;
    private static final int MAX_BYTES = 2_000_000;
    /** The integer that stands for 1. */
    private static final double UNIT = 1_000_000;

    private final String file;
    private final Model model;

    public Classifier(Map<String, Object> arguments) {
        file = argument(arguments, "model_file");
        byte[] bytes = read();
        String hash = sha256(bytes);
        if (!hash.equalsIgnoreCase(argument(arguments, "model_sha256"))) {
            throw fault("is damaged, or is not the one that the plan names: its SHA-256 is " + hash
                    + ". Take the plan and the file from one run of routerctl learn, and keep the"
                    + " build from filtering the file");
        }
        byte[] line = ("routerctl classifier " + VERSION + "\n").getBytes(StandardCharsets.UTF_8);
        if (bytes.length < line.length || !Arrays.equals(line, Arrays.copyOf(bytes, line.length))) {
            throw fault("is not a model file of version " + VERSION
                    + ". Use the Classifier.java that routerctl learn wrote with it");
        }
        try {
            model = new Model(ByteBuffer.wrap(bytes, line.length, bytes.length - line.length));
        } catch (RuntimeException cause) {
            throw fault("is damaged (" + cause + "). Run routerctl learn again");
        }
    }

    @Override
    public RoutingDecision route(RoutingStrategy strategy, RoutingContext context) {
        checkCandidates(context);
        int messages = context.getMessages().size();
        Evidence evidence = new Evidence(model);
        evidence.addText("", context.lastUserMessage());
        evidence.addArguments("", context.getPromptArgs(), 1);
        evidence.addMessages(messages);

        long[] values = evidence.values;
        if (model.scored) {
            long[] worth = values.clone();
            for (int i = 0; i < worth.length; i++) {
                long[] toll = model.tolls[i];
                worth[i] -= (toll[0] + toll[1] * evidence.length + toll[2] * messages) / 1000;
            }
            long gain = values[values.length - 1] - values[0];
            return decision(model.names[bestBut(worth, -1)], "the best expected score for its cost", gain);
        }
        int best = bestBut(values, -1);
        long lead = values[best] - values[bestBut(values, best)];
        if (!evidence.familiar) {
            return decision(null, "the classifier knows no word of the request", lead);
        }
        if (lead < model.minLead) {
            return decision(null, "the classifier is unsure", lead);
        }
        return decision(model.names[best], "the classifier's first choice", lead);
    }

    private static RoutingDecision decision(String selected, String reason, long score) {
        return new RoutingDecision(selected, selected == null, reason, score / UNIT, Map.of(), null);
    }

    /** Returns the index of the first of the largest values, leaving one out. */
    private static int bestBut(long[] values, int except) {
        int best = -1;
        for (int i = 0; i < values.length; i++) {
            if (i != except && (best < 0 || values[i] > values[best])) {
                best = i;
            }
        }
        return best;
    }

    private void checkCandidates(RoutingContext context) {
        Set<String> candidates = new HashSet<>();
        for (RoutingCandidate candidate : context.getCandidates()) {
            candidates.add(candidate.getName());
        }
        for (String name : model.names) {
            if (!candidates.contains(name)) {
                throw fault("selects '" + name + "', which is not a candidate."
                        + " Add it to the router, or run routerctl learn again");
            }
        }
    }

    private static String argument(Map<String, Object> arguments, String name) {
        Object value = arguments == null ? null : arguments.get(name);
        if (!(value instanceof String)) {
            throw new IllegalArgumentException("routerctl.Classifier needs the text argument " + name
                    + ". Copy strategy_args from the plan that routerctl learn wrote");
        }
        return (String) value;
    }

    private byte[] read() {
        try (InputStream stream = Classifier.class.getResourceAsStream("/" + file)) {
            if (stream == null) {
                throw fault("is not on the classpath. Put it in the job's jar, under src/main/resources");
            }
            return stream.readNBytes(MAX_BYTES + 1);
        } catch (IOException cause) {
            throw fault("cannot be read (" + cause + ")");
        }
    }

    private static String sha256(byte[] bytes) {
        try {
            return String.format("%064x", new BigInteger(1, MessageDigest.getInstance("SHA-256").digest(bytes)));
        } catch (NoSuchAlgorithmException cause) {
            throw new IllegalStateException(cause);
        }
    }

    private IllegalStateException fault(String problem) {
        return new IllegalStateException("routerctl.Classifier: the model file '" + file + "' " + problem + ".");
    }

    /** A model file, from its second line on. */
    private static final class Model implements Serializable {
        private static final long serialVersionUID = 1L;

        /** Whether values are expected scores, with the weakest candidate first, or margins. */
        final boolean scored;
        final int unknownRarity;
        final long minLead;
        /** What a weight of 1 adds to a value. */
        final long step;
        final String[] names;
        final long[] biases;
        /** Each candidate's cost, as score to be earned: for a request, a character and a message. */
        final long[][] tolls;
        /** A hash table of the terms, with 0 in an empty slot: the key above, the rarity in the lowest byte. */
        final int[] terms;
        /** For each slot, where its term's weights start. */
        final int[] starts;
        /** Each term's weight for each candidate. */
        final short[] weights;

        Model(ByteBuffer in) {
            scored = in.get() != 0;
            names = new String[in.get() & 0xff];
            unknownRarity = in.get() & 0xff;
            minLead = in.getLong();
            step = in.getLong();
            int count = in.getInt();
            require(names.length >= 2 && count >= 0 && count <= in.remaining() / 5);
            biases = new long[names.length];
            tolls = new long[names.length][];
            for (int i = 0; i < names.length; i++) {
                biases[i] = in.getLong();
                tolls[i] = new long[] {in.getLong(), in.getLong(), in.getLong()};
                byte[] name = new byte[in.getShort() & 0xffff];
                in.get(name);
                names[i] = new String(name, StandardCharsets.UTF_8);
            }
            terms = new int[4 * Integer.highestOneBit(count + 1)];
            starts = new int[terms.length];
            weights = new short[count * names.length];
            for (int i = 0; i < count; i++) {
                readTerm(in, i * names.length);
            }
            require(!in.hasRemaining());
        }

        private void readTerm(ByteBuffer in, int start) {
            int term = in.getInt();
            int slot = slotOf(term);
            require((term & 0xff) != 0 && terms[slot] == 0);
            terms[slot] = term;
            starts[slot] = start;
            for (int left = in.get() & 0xff; left > 0; left--) {
                int candidate = in.get() & 0xff;
                require(candidate < names.length);
                weights[start + candidate] = in.getShort();
            }
        }

        private static void require(boolean sound) {
            if (!sound) {
                throw new IllegalArgumentException("a number is out of range");
            }
        }

        /** Returns the slot of the term with a hash, or else the empty one where it belongs. */
        int slotOf(int hash) {
            int key = hash >>> 8;
            int slot = key & (terms.length - 1);
            while (terms[slot] != 0 && terms[slot] >>> 8 != key) {
                slot = (slot + 1) & (terms.length - 1);
            }
            return slot;
        }
    }

    /** Adds up the terms of one request, a group at a time: words, runs of characters, facts. */
    private static final class Evidence {
        /** How many characters at each end of a text also give runs and distant pairs. */
        private static final int DETAIL_REACH = 200;
        private static final int PAIR_REACH = 4;
        private static final int LONGEST_RUN = 5;
        private static final int MAX_DEPTH = 4;
        private static final int LENGTH_SCALE = 1024;

        final long[] values;
        long length;
        /** Whether the model knows a word of the request, or most of a text's runs. */
        boolean familiar;

        private final Model model;
        // These describe the group that is being added.
        private final long[] seen;
        /** Where the weights of each known term start. */
        private int[] found = new int[512];
        private long squaredLength;
        private int known;
        private int unknown;

        Evidence(Model model) {
            this.model = model;
            values = model.biases.clone();
            seen = new long[model.terms.length / 64 + 1];
        }

        void addArguments(String prefix, Map<?, ?> arguments, int depth) {
            if (arguments == null || depth > MAX_DEPTH) {
                return;
            }
            for (Map.Entry<?, ?> entry : arguments.entrySet()) {
                String name = prefix + entry.getKey();
                if (entry.getValue() instanceof Map) {
                    addArguments(name + ".", (Map<?, ?>) entry.getValue(), depth + 1);
                } else {
                    addText(name, Text.of(entry.getValue()));
                }
            }
        }

        void addMessages(int messages) {
            addSteps(mix(0, 'm'), messages - 1);
            endGroup(false);
        }

        void addText(String name, String text) {
            if (text == null || text.isEmpty()) {
                return;
            }
            int seed = 1;
            for (int c : name.codePoints().toArray()) {
                seed = mix(seed, Text.whole(c));
            }
            int characters = text.codePointCount(0, text.length());
            length += characters;
            int[] chars = Text.normalise(text, characters);

            int numbers = addWords(mix(seed, 'w'), chars);
            familiar |= known > 0;
            endGroup(true);

            addRuns(mix(seed, 'r'), chars);
            familiar |= known > unknown;
            endGroup(true);

            addSteps(mix(seed, 'c'), characters);
            addSteps(mix(seed, 'n'), numbers);
            addSteps(mix(seed, 'l'), Text.lineBreaks(text));
            endGroup(false);
        }

        /** Adds each word and each pair of near words, and returns how many start with a digit. */
        private int addWords(int seed, int[] chars) {
            int[] hashes = new int[chars.length];
            int words = 0;
            int numbers = 0;
            int end;
            for (int start = 0; start < chars.length; start = end) {
                end = start + 1;
                Kind kind = Text.kindOf(chars[start]);
                if (kind == Kind.SPACE) {
                    continue;
                }
                int hash = mix(seed, chars[start]);
                while (kind == Kind.LETTER && Text.kindOf(chars[end]) == Kind.LETTER) {
                    hash = mix(hash, chars[end++]);
                }
                add(hash);
                int reach = detailed(chars, start) ? PAIR_REACH : 1;
                for (int before = Math.max(0, words - reach); before < words; before++) {
                    add(mix(mix(hashes[before], ' '), hash));
                }
                hashes[words++] = hash;
                if (Text.within(chars[start], '0', '9')) {
                    numbers++;
                }
            }
            return numbers;
        }

        /** Adds the runs of two or more characters that have no space inside. */
        private void addRuns(int seed, int[] chars) {
            for (int start = 0; start < chars.length; start++) {
                if (!detailed(chars, start)) {
                    continue;
                }
                int hash = mix(seed, chars[start]);
                for (int last = start + 1; last < Math.min(start + LONGEST_RUN, chars.length); last++) {
                    hash = mix(hash, chars[last]);
                    add(hash);
                    if (chars[last] == ' ') {
                        break;
                    }
                }
            }
        }

        private static boolean detailed(int[] chars, int position) {
            return position < DETAIL_REACH || position >= chars.length - DETAIL_REACH;
        }

        /** Adds a term for each step that a count reaches. Steps grow by a quarter. */
        private void addSteps(int seed, int count) {
            for (long step = 1; step <= count; step += 1 + step / 4) {
                add(mix(seed, (int) step));
            }
        }

        private void add(int hash) {
            int slot = model.slotOf(hash);
            int rarity = model.terms[slot] & 0xff;
            // A shift reads only the lowest six bits of its distance.
            long bit = 1L << slot;
            if (rarity == 0) {
                unknown++;
                squaredLength += model.unknownRarity;
            } else if ((seen[slot >>> 6] & bit) == 0) {
                seen[slot >>> 6] |= bit;
                squaredLength += rarity;
                if (known == found.length) {
                    found = Arrays.copyOf(found, 2 * known);
                }
                found[known++] = model.starts[slot];
            }
        }

        /** A scaled group is divided by its length, so that a long text says no more than a short one. */
        private void endGroup(boolean scaled) {
            if (known > 0) {
                long divisor = scaled ? (long) (Math.sqrt(squaredLength) * LENGTH_SCALE) : LENGTH_SCALE;
                for (int candidate = 0; candidate < values.length; candidate++) {
                    long sum = 0;
                    for (int term = 0; term < known; term++) {
                        sum += model.weights[found[term] + candidate];
                    }
                    values[candidate] += sum * LENGTH_SCALE / divisor * model.step;
                }
                Arrays.fill(seen, 0);
            }
            squaredLength = 0;
            known = 0;
            unknown = 0;
        }

        private static int mix(int hash, int value) {
            int product = (hash ^ value) * 0x9e3779b1;
            return product ^ product >>> 15;
        }
    }

    /** Letters join into words. A symbol, or a character of a script without spaces, stands alone. */
    private enum Kind { SPACE, LETTER, ALONE }

    /** Stands in for Unicode's tables and for number formats, which differ between JDKs. */
    private static final class Text {
        /** How many characters are read at each end of a text. */
        private static final int WORD_REACH = 1000;

        /** Returns a prompt argument as text, which is empty for a type that is not read. */
        static String of(Object value) {
            Object items = value instanceof Object[] ? Arrays.asList((Object[]) value) : value;
            if (!(items instanceof Collection)) {
                return ofScalar(value);
            }
            StringBuilder joined = new StringBuilder();
            for (Object item : (Collection<?>) items) {
                joined.append(ofScalar(item)).append(' ');
            }
            return joined.toString();
        }

        private static String ofScalar(Object value) {
            if (value instanceof Number) {
                return ofNumber(((Number) value).doubleValue());
            }
            if (value instanceof Enum) {
                return ((Enum<?>) value).name();
            }
            boolean printable = value instanceof CharSequence || value instanceof Boolean
                    || value instanceof Character || value instanceof UUID;
            return printable ? value.toString() : "";
        }

        private static String ofNumber(double value) {
            if (!(Math.abs(value) < 1e15)) {
                return "";
            }
            long hundredths = (long) Math.rint(Math.abs(value) * 100);
            String text = (value < 0 ? "-" : "") + hundredths / 100;
            return hundredths % 100 == 0 ? text : text + "." + Long.toString(100 + hundredths % 100).substring(1);
        }

        static int lineBreaks(String text) {
            int count = 0;
            for (int at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) {
                count++;
            }
            return count;
        }

        /** Returns the folded ends of a text, with one space for each run of white space and at each end. */
        static int[] normalise(String text, int length) {
            int[] chars = new int[Math.min(length, 2 * WORD_REACH) + 3];
            int size = 0;
            chars[size++] = ' ';
            int offset = 0;
            for (int position = 1; position <= length; position++) {
                int raw = text.codePointAt(offset);
                offset += Character.charCount(raw);
                boolean skipped = position > WORD_REACH && position <= length - WORD_REACH;
                int c = skipped ? ' ' : fold(whole(raw));
                if (kindOf(c) != Kind.SPACE) {
                    chars[size++] = c;
                } else if (chars[size - 1] != ' ') {
                    chars[size++] = ' ';
                }
            }
            if (chars[size - 1] != ' ') {
                chars[size++] = ' ';
            }
            return Arrays.copyOf(chars, size);
        }

        /** Replaces half of a surrogate pair, as routerctl does when it reads a transcript. */
        static int whole(int c) {
            return within(c, 0xd800, 0xdfff) ? 0xfffd : c;
        }

        /** Lowers Latin, Greek and Cyrillic capitals, and narrows full-width ASCII. */
        private static int fold(int raw) {
            int c = within(raw, 0xff01, 0xff5e) ? raw - 0xff01 + '!' : raw;
            if (c < 0xc0) {
                return within(c, 'A', 'Z') ? c + 32 : c;
            }
            if (c <= 0xde && c != 0xd7 || within(c, 0x391, 0x3a9) || within(c, 0x410, 0x42f)) {
                return c + 32;
            }
            if (within(c, 0x400, 0x40f)) {
                return c + 80;
            }
            if (c == 0x130) {
                return 'i';
            }
            if (within(c, 0x100, 0x137) || within(c, 0x14a, 0x177) || within(c, 0x1e00, 0x1eff)) {
                return c | 1;
            }
            if (within(c, 0x139, 0x148) || within(c, 0x179, 0x17e)) {
                return c + (c & 1);
            }
            return c == 0x2019 ? '\'' : c;
        }

        static Kind kindOf(int c) {
            if (within(c, 'a', 'z') || within(c, '0', '9')) {
                return Kind.LETTER;
            }
            if (c <= ' ' || within(c, 0x7f, 0xa0) || within(c, 0x2000, 0x200b) || within(c, 0x2028, 0x202f)
                    || c == 0x3000 || c == 0xfeff) {
                return Kind.SPACE;
            }
            boolean symbol = c < 0xc0 || c == 0x60c || c == 0x61f || c == 0x964 || within(c, 0x2010, 0x2bff)
                    || within(c, 0x3001, 0x303f) || within(c, 0x1f000, 0x1faff);
            boolean unspaced = within(c, 0xe00, 0x109f) || within(c, 0x1780, 0x17ff) || within(c, 0x3040, 0x9fff)
                    || within(c, 0xf900, 0xfaff) || within(c, 0xff66, 0xff9f) || within(c, 0x20000, 0x3ffff);
            return symbol || unspaced ? Kind.ALONE : Kind.LETTER;
        }

        static boolean within(int c, int low, int high) {
            return low <= c && c <= high;
        }
    }
}
