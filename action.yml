name: routerctl
description: Validate the model-routing plans of Apache Flink Agents, and show what a pull request does to routing.

inputs:
  paths:
    description: Plans or folders, one a line. By default the plans of routerctl.yaml, or else the whole repository.
    default: ""
  config:
    description: The routerctl.yaml to use, if it is not in the repository's top folder.
    default: ""
  strict:
    description: With true, warnings fail the step too.
    default: "false"
  base:
    description: The git revision to compare with. By default the commit that the pull request is merged into; if empty, nothing is compared.
    default: ${{ github.event.pull_request.base.sha }}
  transcripts:
    description: Files or folders of recorded traffic, one a line, to route through the old and the new plans.
    default: ""
  diff-flags:
    description: More flags for routerctl diff, one a line, such as --max-changed=5%.
    default: ""
  comment:
    description: With true, the diff is also kept in one comment on the pull request. That needs the permission pull-requests write.
    default: "false"
  token:
    description: The token with which the comment is written.
    default: ${{ github.token }}

outputs:
  report:
    description: The path of the diff in Markdown, if there was a base.
    value: ${{ steps.diff.outputs.report }}

# Inputs reach the script as variables only, so that no input is ever read as code.
runs:
  using: composite
  steps:
    - uses: actions/setup-go@v7
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false

    - id: build
      name: Build routerctl
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/step.sh" build

    - id: validate
      name: Validate the plans
      shell: bash
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_STRICT: ${{ inputs.strict }}
      run: bash "$GITHUB_ACTION_PATH/action/step.sh" validate

    - id: diff
      name: Compare with the base
      if: ${{ !cancelled() && steps.build.outcome == 'success' }}
      shell: bash
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_TRANSCRIPTS: ${{ inputs.transcripts }}
        INPUT_DIFF_FLAGS: ${{ inputs.diff-flags }}
        INPUT_COMMENT: ${{ inputs.comment }}
        GITHUB_TOKEN: ${{ inputs.token }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        PULL_REQUEST_BASE: ${{ github.event.pull_request.base.sha }}
        PULL_REQUEST_HEAD: ${{ github.event.pull_request.head.sha }}
      run: bash "$GITHUB_ACTION_PATH/action/step.sh" diff
