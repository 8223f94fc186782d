package loader

import (
	"strings"
	"testing"
)

// The class itself runs in cmd's TestExtract.

func TestOnlyAPackageNameGetsIntoTheSource(t *testing.T) {
	source, err := Source("com.example.jobs")
	if err != nil || !strings.HasPrefix(source, "package com.example.jobs;") {
		t.Errorf("got %.40q, %v", source, err)
	}
	for _, name := range []string{"", "com..x", "com.new", "1x", "my-job", "x; class Y {}", "../x"} {
		if _, err := Source(name); err == nil {
			t.Errorf("%q is taken for a package", name)
		}
	}
}

func TestAnAgentsNameStaysText(t *testing.T) {
	if got := Call("p", "plan.yaml", "a\"\\\n")[1]; !strings.Contains(got, `apply("a\"\\\n")`) {
		t.Error(got)
	}
}
