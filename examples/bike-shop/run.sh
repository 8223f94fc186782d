#!/bin/sh
# The whole job, on an invented bike shop. README.md tells the story.
# Usage: run.sh [FOLDER]. A FOLDER is made and kept; without one, nothing is left behind.
set -eu
example=$(CDPATH='' cd -- "$(dirname "$0")" && pwd)

if [ $# -gt 0 ]; then
  mkdir -- "$1"
  scratch=$(CDPATH='' cd -- "$1" && pwd)
  trap 'exec 3>&-; wait' EXIT
else
  scratch=$(mktemp -d)
  trap 'exec 3>&-; wait; rm -rf "$scratch"' EXIT
fi
trap 'exit 130' HUP INT PIPE TERM

# chapter TITLE LINE...
chapter() {
  printf '\n\n== %s\n\n' "$1"
  shift
  printf '%s\n' "$@"
}

# expect STATUS COMMAND: shows the command, runs it, and stops the story on any other status.
expect() {
  printf '\n$ %s\n' "$2"
  status=0
  eval "$2" 2>&1 || status=$?
  [ "$status" = 0 ] || echo "(exit status $status)"
  [ "$status" = "$1" ] || { echo "run.sh: expected exit status $1" >&2; exit 1; }
}
run() { expect 0 "$1"; }
refused() { expect 1 "$1"; }

echo 'The shop, its customers, its models, their prices and their scores are all made up.'
echo 'Building routerctl and the shop...'
(cd "$example/../.." && go build -o "$scratch/bin/" . ./examples/bike-shop/shop)
PATH=$scratch/bin:$PATH
cd "$scratch"
cp "$example/plan.yaml" "$example/routerctl.yaml" "$example/prices.json" .
shop traffic 1 >week1.jsonl
shop traffic 2 >week2.jsonl

# The server prints its address once it listens, and ends when descriptor 3 is closed.
mkfifo lifeline address
shop serve <lifeline >address &
exec 3>lifeline
read -r url <address
rm lifeline address
cat >>routerctl.yaml <<END

endpoints:
  small: {url: "$url"}
  large: {url: "$url"}
  referee: {url: "$url", protocol: ollama, model: referee}
END
grading='--grader referee --live --journal calls.jsonl --max-cost 2'

chapter '1. What is in the traffic?' \
  'A bike shop answers every customer with tandem-70b, a large model. It is very good,' \
  'and it charges as much for the opening hours as for a cracked frame.'
run 'routerctl inspect week1.jsonl'

chapter '2. Where would a cheaper model do?' \
  'The small model, scooter-3b, answers the same questions, and a referee compares the answers.' \
  'This referee favours whichever it reads first, so it is as well that grade asks in both orders.' \
  'The weekend is graded apart, to test on.'
run "routerctl grade plan.yaml week1.jsonl --until 2026-06-05 --sample 400 $grading > weekdays.jsonl"
run "routerctl grade plan.yaml week1.jsonl --since 2026-06-06 $grading > weekend.jsonl 2> weekend.txt"

chapter '3. Learn a router' \
  'The small model is worse overall, but not at everything. Which words give the hard questions away?'
run 'routerctl learn plan.yaml weekdays.jsonl --scores scores --strategy rules --max-quality-drop 0.01 --out learnt'
run 'tail -n 2 learnt/plan.yaml'

chapter '4. Is it better than the first guess?' \
  'The first guess was that long questions are hard. But "My brakes squeal. Why?" is short.' \
  'Both plans now meet the weekend, on which neither was fitted.'
run 'routerctl compare plan.yaml learnt/plan.yaml --transcripts weekend.jsonl --scores scores'

chapter '5. Will it deploy?' \
  'Not yet: Flink Agents 0.4 refuses a router in a YAML file. Better to hear that now than from the cluster.'
refused 'routerctl validate learnt/plan.yaml'
run 'routerctl loader > AgentLoader.java'
run 'echo "loader: true" >> routerctl.yaml'
run 'routerctl validate --strict learnt/plan.yaml'
run 'routerctl test learnt/plan.test.yaml'

chapter '6. A pull request' \
  'Why stop there? A pull request puts unicycle-1b behind the name "large".' \
  'It changes one word, no request selects another name, and the bill shrinks again.'
run 'sed s/tandem-70b/unicycle-1b/ learnt/plan.yaml > thrifty.yaml'
refused 'routerctl diff learnt/plan.yaml thrifty.yaml --transcripts weekend.jsonl --scores scores --max-quality-drop 0.01'
printf '\n%s\n' 'Nobody has scored that model, so the gate stays shut. Grading only the requests that move settles it.'
refused "routerctl grade thrifty.yaml week1.jsonl --against learnt/plan.yaml --since 2026-06-06 --max-quality-drop 0.01 $grading > moved.jsonl"

chapter '7. Next week' \
  'The pull request is closed. The router runs untouched, and each request is cheaper than ever. Good news?'
run 'routerctl simulate learnt/plan.yaml week1.jsonl --format jsonl > run1.jsonl'
run 'routerctl simulate learnt/plan.yaml week2.jsonl --format jsonl > run2.jsonl'
refused 'routerctl report run2.jsonl --against run1.jsonl --max-drift 5%'

chapter '8. A better pull request' \
  'No. The shop now sells electric bikes, and the small model says to wrap a hot battery in a blanket.' \
  'The fix is one word. This time its author grades what moves, and brings the scores to the review.'
run "sed \"s/large: '/&battery|/\" learnt/plan.yaml > fixed.yaml"
run "routerctl grade fixed.yaml week2.jsonl --against learnt/plan.yaml --since 2026-06-13 $grading > fixed.jsonl 2> fixed.txt"
run 'routerctl diff learnt/plan.yaml fixed.yaml --transcripts week2.jsonl --since 2026-06-13 --labels fixed.jsonl --scores scores --max-quality-drop 0.01'

chapter 'The end' \
  'The bill is up again, for a reason that the review shows, and still well below where it began.' \
  'These figures are made up. The commands are the ones to run on your own traffic.'
