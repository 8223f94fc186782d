package flink

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const javaReservedWords = `_ abstract assert boolean break byte case catch char class const continue
	default do double else enum extends false final finally float for goto if implements import
	instanceof int interface long native new null package private protected public return short
	static strictfp super switch synchronized this throw throws transient true try void volatile while`

// CheckJavaPackage refuses a name that cannot be the package of a job's class.
func CheckJavaPackage(name string) error {
	identifier := regexp.MustCompile(`^[\pL_$][\pL\p{Nd}_$]*$`)
	for part := range strings.SplitSeq(name, ".") {
		if !identifier.MatchString(part) || slices.Contains(strings.Fields(javaReservedWords), part) {
			const form = "%q is no Java package, because of %q: use a name such as com.example.jobs"
			return fmt.Errorf(form, name, part)
		}
	}
	return nil
}
