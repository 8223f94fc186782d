package cmd

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"routerctl/internal/testenv"
)

// pagesIn lists the Markdown files of some folders, which may be globs.
func pagesIn(folders ...string) (pages []string) {
	for _, folder := range folders {
		found, _ := filepath.Glob(filepath.Join(testenv.Root(), folder, "*.md"))
		pages = append(pages, found...)
	}
	return pages
}

func manualPages() []string { return pagesIn(".", "docs", "docs/*") }

// exampleFolder returns a scratch folder that has the example files of a checkout.
func exampleFolder(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	for _, folder := range []string{"fixtures", "examples", "simulate/transcript/testdata"} {
		if err := os.CopyFS(filepath.Join(dir, folder), os.DirFS(filepath.Join(testenv.Root(), folder))); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// shell runs a command line as a reader would, and returns all that it prints.
func shell(t *testing.T, dir, line string) (output string, exitCode int) {
	t.Helper()
	command := exec.Command(testenv.Program(t, "bash"), "-o", "pipefail", "-c", strings.Replace(line, "go run . ", "routerctl ", 1))
	command.Dir, command.Env = dir, append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	printed, err := command.CombinedOutput()
	if command.ProcessState == nil {
		t.Fatal(err)
	}
	return string(printed), command.ProcessState.ExitCode()
}

// TestTheManualShowsRealOutput runs each page's console blocks, in order and in one folder.
// The guides share a folder, as they do for a reader. With -update it rewrites the blocks' output.
func TestTheManualShowsRealOutput(t *testing.T) {
	readings := map[string][]string{}
	for _, page := range manualPages() {
		name := filepath.Base(page)
		if filepath.Base(filepath.Dir(page)) == "guides" {
			name = "guides"
		}
		readings[name] = append(readings[name], page)
	}
	// That page's examples bring their own files, and TestValidateChecksPage writes them.
	delete(readings, "checks.md")
	for name, pages := range readings {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			console := console{t: t, dir: exampleFolder(t)}
			for _, page := range pages {
				text, err := os.ReadFile(page)
				if err != nil {
					t.Fatal(err)
				}
				compareGolden(t, page, consoleBlock.ReplaceAllStringFunc(string(text), console.retype))
			}
		})
	}
}

var (
	consoleBlock = regexp.MustCompile("(?ms)^```console\n.*?^```$")
	typedLine    = regexp.MustCompile(`(?m)^\$ (.*)$`)
)

// console is a reader's shell, which keeps its folder from block to block.
type console struct {
	t   *testing.T
	dir string
}

// retype returns a block with what its commands print now.
func (c *console) retype(block string) string {
	session := "```console\n"
	for _, typed := range typedLine.FindAllStringSubmatch(block, -1) {
		session += typed[0] + "\n"
		if folder, moves := strings.CutPrefix(typed[1], "cd "); moves {
			c.dir = filepath.Join(c.dir, folder)
			continue
		}
		output, exitCode := shell(c.t, c.dir, typed[1])
		session += output
		if exitCode != exitDone && exitCode != exitNo {
			c.t.Errorf("%s: exit code %d\n%s", typed[1], exitCode, output)
		}
	}
	return session + "```"
}

func TestEveryCommandsExamplesRun(t *testing.T) {
	for _, command := range (&app{}).rootCommand().Commands() {
		t.Run(command.Name(), func(t *testing.T) {
			t.Parallel()
			if command.Example == "" {
				t.Fatal("the help has no example")
			}
			dir := exampleFolder(t)
			if strings.Contains(command.Example, "HEAD") {
				testenv.Program(t, "git")
				shell(t, dir, "git init -q && git add . && git -c user.name=test -c user.email=test@example.org commit -qm start")
			}
			exports := ""
			if strings.Contains(command.Example, "job.jar") {
				exports = startJob(t, dir)
			}
			for line := range strings.Lines(command.Example) {
				if output, exitCode := shell(t, dir, exports+line); exitCode != exitDone && exitCode != exitNo {
					t.Errorf("%s: exit code %d\n%s", line, exitCode, output)
				}
			}
		})
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	link, notInAnchor := regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`), regexp.MustCompile(`[^\w \n-]`)
	for _, page := range append(manualPages(), pagesIn("examples", "examples/*")...) {
		text, _ := os.ReadFile(page)
		for _, match := range link.FindAllStringSubmatch(string(text), -1) {
			target := page
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(page), match[1])
			}
			content, _ := os.ReadFile(target)
			anchors := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(string(content)), ""), " ", "-")
			if _, err := os.Stat(target); err != nil || match[2] != "" && !strings.Contains("\n"+anchors, "\n-"+match[2]+"\n") {
				t.Errorf("%s: the link %s leads nowhere", filepath.Base(page), match[0])
			}
		}
	}
}

// The guides are for reading through. What does not fit belongs in the reference.
func TestTheGuidesStayShort(t *testing.T) {
	const limit = 5000
	guides := pagesIn("docs/guides")
	words := 0
	for _, guide := range guides {
		text, err := os.ReadFile(guide)
		if err != nil {
			t.Fatal(err)
		}
		words += len(strings.Fields(string(text)))
	}
	if len(guides) == 0 || words >= limit {
		t.Errorf("the %d guides have %d words with their output, and must have under %d", len(guides), words, limit)
	}
}
