#!/usr/bin/env bash
# Runs one step of the GitHub Action in ../action.yml: build, validate or diff.
set -euo pipefail

bin=$RUNNER_TEMP/routerctl-bin
args=()

# add_lines PREFIX TEXT adds an argument for each line that is not blank.
add_lines() {
  local line
  while read -r line; do
    if [ -n "$line" ]; then args+=("$1$line"); fi
  done <<<"${2//$'\r'/}"
}

# own_go COMMAND ARG... runs Go on the Action's own source, whatever the workflow has set for its own.
own_go() {
  CGO_ENABLED=0 GOWORK=off GOOS='' GOARCH='' go "$1" -C "$GITHUB_ACTION_PATH" -trimpath -buildvcs=false "${@:2}"
}

# show FILE puts Markdown on the job's page. GitHub drops a page of more than 1 MiB whole.
show() {
  local limit=1000000
  head -c "$limit" "$1" >>"$GITHUB_STEP_SUMMARY"
  if [ "$(wc -c <"$1")" -gt "$limit" ]; then
    printf "\n\nThe page is cut here. The step's log has every finding.\n" >>"$GITHUB_STEP_SUMMARY"
  fi
}

is_shallow() { [ "$(git rev-parse --is-shallow-repository)" = true ]; }

# fetch_commit ID: a checkout for a pull request holds one commit, and not its base.
fetch_commit() {
  if [[ ! $1 =~ ^[0-9a-f]{40,64}$ ]] || GIT_NO_LAZY_FETCH=1 git cat-file -e "$1^{commit}" 2>/dev/null; then
    return
  fi
  local flags=(--quiet --no-tags)
  if is_shallow; then flags+=(--depth=1); fi
  git fetch "${flags[@]}" origin "$1"
}

# pull_request_base prints the commit that differs from the checkout by the pull request alone.
# The event's base can be older or newer than that, by what others have merged.
pull_request_base() {
  local head parents
  head=$(git rev-parse HEAD)
  # A shallow clone hides the parents from rev-parse.
  read -r -a parents <<<"$(git cat-file commit HEAD | sed -n '/^$/q; s/^parent //p' | tr '\n' ' ')"
  if [ "$head" = "$PULL_REQUEST_HEAD" ]; then
    if is_shallow; then git fetch --quiet --no-tags --unshallow origin "$head" "$INPUT_BASE"; fi
    fetch_commit "$INPUT_BASE"
    git merge-base "$INPUT_BASE" HEAD
  elif [ ${#parents[@]} -eq 2 ] && [[ ${parents[1]} = "$PULL_REQUEST_HEAD" || ${GITHUB_REF:-} = refs/pull/*/merge ]]; then
    echo "${parents[0]}"
  else
    echo "$INPUT_BASE"
  fi
}

# fill_in REVISION: routerctl fetches nothing, so git is made to fetch what a partial clone lacks of the changed files.
fill_in() {
  local commit=$1
  if [[ $1 = *... ]]; then commit=$(git merge-base -- "${1%...}" HEAD) || return 0; fi
  # A revision that git does not know is for routerctl to report.
  if [ -n "$(git config --get-regexp '^remote\..*\.promisor$')" ] && [[ $commit != -* ]]; then
    git ls-tree -r "$commit" >/dev/null || return 0
    git diff --shortstat --no-renames --no-ext-diff --no-textconv "$commit" HEAD -- >/dev/null
  fi
}

# comment FILE keeps the pull request's comment up to date, or says on the job's page why it cannot.
comment() {
  local create=true key why
  # A pull request that touches no plan gets no new comment, but an earlier one is brought up to date.
  if [ "$(head -n 1 "$1")" = '### Routing: no plan changed' ]; then create=false; fi
  key=$(printf '%s\n' "$INPUT_CONFIG" "$INPUT_PATHS" | cksum | cut -d ' ' -f 1)
  if ! why=$(own_go run ./action/comment "-create=$create" "$key" "$1" 2>&1); then
    echo "The comment was not written: ${why%%$'\n'*}"
    printf '\n%s %s\n' 'This report could not be written as a comment. The token of a pull request from a fork cannot write one,' \
      'and any other needs the permission pull-requests: write.' >>"$GITHUB_STEP_SUMMARY"
  fi
}

case $1 in
build)
  own_go build -o "$bin/" .
  echo "$bin" >>"$GITHUB_PATH"
  ;;
validate)
  args+=("--strict=${INPUT_STRICT:-false}")
  add_lines --config= "$INPUT_CONFIG"
  args+=(--)
  add_lines '' "$INPUT_PATHS"
  # GitHub shows only ten annotations of a level, so the page has every finding.
  findings=$(mktemp "$RUNNER_TEMP/routerctl-validate.XXXXXX")
  routerctl validate --format=markdown "${args[@]}" >"$findings" 2>/dev/null || true
  show "$findings"
  routerctl validate --format=github "${args[@]}"
  ;;
diff)
  if [ -z "$INPUT_BASE" ]; then
    echo "There is no base to compare with."
    exit
  fi
  base=$INPUT_BASE
  if [ "$base" = "$PULL_REQUEST_BASE" ]; then base=$(pull_request_base); fi
  fetch_commit "$base"
  fill_in "$base"
  args+=("--base=$base")
  add_lines --config= "$INPUT_CONFIG"
  add_lines --transcripts= "$INPUT_TRANSCRIPTS"
  add_lines '' "$INPUT_DIFF_FLAGS"
  args+=(--format=markdown --)
  add_lines '' "$INPUT_PATHS"
  report=$(mktemp "$RUNNER_TEMP/routerctl-diff.XXXXXX")
  # A tripped gate fails the step, but only after its report is on the page.
  status=0
  env -u GITHUB_TOKEN routerctl diff "${args[@]}" >"$report" || status=$?
  if [ "$status" -gt 1 ]; then
    echo "routerctl could not compare the plans. The step's log says why." >>"$report"
  fi
  show "$report"
  echo "report=$report" >>"$GITHUB_OUTPUT"
  if [ "$INPUT_COMMENT" = true ] && [ -n "$PULL_REQUEST" ]; then comment "$report"; fi
  exit "$status"
  ;;
esac
