package check

import "routerctl/validate"

// Withhold returns findings with only their place, severity and code, and why the rest is not shown.
func Withhold(findings []validate.Diagnostic, why error) (bare []validate.Diagnostic) {
	for _, finding := range findings {
		bare = append(bare, validate.Diagnostic{
			Pos:      finding.Pos,
			Severity: finding.Severity,
			Code:     finding.Code,
			Message:  "this finding is not shown",
			Hint:     why.Error(),
		})
	}
	return bare
}
