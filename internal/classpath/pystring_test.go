package classpath

import "testing"

func TestAClassAfterAnyString(t *testing.T) {
	for _, literal := range []string{
		`f"{"(".join(names)}"`,
		`f'{f'{names['(']}'}'`,
		`f"{{(" + "("`,
		`f"{x:(^{width}}"`,
		`f"{x:'>10} {y:#x} {z!r}"`,
		`f"{ {"(": 1}["("] }"`,
		`rf"\{x["("]}\""`,
		`f"\N{LEFT PARENTHESIS}"`,
		"f\"{\n  x  # it's (\n}\"",
		`f"""{"""("""}"""`,
		`1 if"{"else 2`,
	} {
		module := parseModule("m", "", "m.py", "x = "+literal+"\nclass After: pass\n")
		if module.bindings["After"].class == nil {
			t.Errorf("the class after %s is not found", literal)
		}
	}
}
