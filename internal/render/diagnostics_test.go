package render

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"strings"
	"testing"

	"routerctl/internal/check"
	"routerctl/plan"
	"routerctl/validate"
)

// awkwardValidation has one error and one warning, in a file whose name and text are special in every medium.
func awkwardValidation() check.Report {
	const name = "a,b: 100%\n::error::x.yaml"
	text := "candidates: [a, \"\\e[2J\\n::error::x\"]\ndefault_model: '##[error]\u202e<b>[link](x) {0} %0A'\nstrategy_type: rule_based\ncache: true"
	job := plan.Parse(plan.Source{Name: name, Data: []byte(text)})
	return check.Report{Flink: "2026-12", Files: []string{name, "sound.yaml"}, Routers: 1, Diagnostics: validate.Job(job, validate.Options{})}
}

func TestValidationTextStaysText(t *testing.T) {
	for format, write := range map[string]func(Terminal, check.Report){"text": ValidationText, "github": ValidationGitHub} {
		var out bytes.Buffer
		write(Terminal{Writer: &out}, awkwardValidation())
		var commands []string
		for line := range strings.Lines(out.String()) {
			if strings.HasPrefix(strings.TrimSpace(line), "::") {
				commands = append(commands, line)
			}
		}
		if strings.ContainsAny(out.String(), "\x1b\u202e") || strings.Contains(out.String(), "##[") || len(commands) != map[string]int{"github": 2}[format] {
			t.Errorf("%s output:\n%s", format, &out)
		}
		const want = `::error file=a%2Cb%3A 100%25\n%3A%3Aerror%3A%3Ax.yaml,line=2,col=16,endColumn=`
		if format == "github" && (!strings.HasPrefix(out.String(), want) || !strings.Contains(out.String(), "%250A")) {
			t.Errorf("the annotation is %s", &out)
		}
	}
}

type sarifRule struct {
	ID              string
	FullDescription struct{ Text string }
}

func TestValidationSARIF(t *testing.T) {
	var out bytes.Buffer
	if err := ValidationSARIF(&out, awkwardValidation()); err != nil {
		t.Fatal(err)
	}
	var log struct {
		Runs []struct {
			Tool struct {
				Driver struct{ Rules []sarifRule }
			}
			Results []struct {
				RuleIndex int
				Level     string
				Message   struct{ Text string }
				Locations []struct {
					PhysicalLocation struct{ ArtifactLocation struct{ URI string } }
				}
			}
		}
	}
	if err := json.Unmarshal(out.Bytes(), &log); err != nil {
		t.Fatal(err)
	}
	for _, rule := range log.Runs[0].Tool.Driver.Rules {
		if size := len(rule.FullDescription.Text); size == 0 || size > 1024 {
			t.Errorf("GitHub refuses the description of %s, which has %d bytes", rule.ID, size)
		}
	}
	result := log.Runs[0].Results[0]
	if rule := log.Runs[0].Tool.Driver.Rules[result.RuleIndex].ID; rule != "unknown-default" || result.Level != "error" {
		t.Errorf("the first result is a %s of %s", result.Level, rule)
	}
	if !strings.Contains(result.Message.Text, `\[link\](x)`) {
		t.Errorf("the message can hold a link: %s", result.Message.Text)
	}
	if uri := result.Locations[0].PhysicalLocation.ArtifactLocation.URI; uri != "./a,b:%20100%25%0A::error::x.yaml" {
		t.Errorf("the URI is %s", uri)
	}
}

func TestValidationJUnit(t *testing.T) {
	for strict, failures := range map[bool]int{false: 1, true: 2} {
		report := awkwardValidation()
		report.Strict = strict
		var out bytes.Buffer
		if err := ValidationJUnit(&out, report); err != nil {
			t.Fatal(err)
		}
		var parsed struct {
			Tests    int      `xml:"tests,attr"`
			Count    int      `xml:"failures,attr"`
			Failures []string `xml:"testsuite>testcase>failure"`
		}
		if err := xml.Unmarshal(out.Bytes(), &parsed); err != nil {
			t.Fatal(err)
		}
		if parsed.Tests != 3 || parsed.Count != failures || len(parsed.Failures) != failures || !strings.Contains(parsed.Failures[0], "<b>") {
			t.Errorf("strict %t:\n%s", strict, &out)
		}
	}
}
