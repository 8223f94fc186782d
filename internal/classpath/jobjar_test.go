package classpath

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// classFor is emptyClass, compiled for that Java.
func classFor(jdk int, name, super string) string {
	class := []byte(emptyClass(name, super))
	class[7] = byte(majorBeforeJava1 + jdk)
	return string(class)
}

func TestAJobsJar(t *testing.T) {
	const object = "java/lang/Object"
	dir := t.TempDir()
	library, err := os.ReadFile(writeJar(t, filepath.Join(dir, "library.jar"), map[string]string{
		"a/Base.class": classFor(21, "a/Base", object),
	}))
	check(t, err)
	files := map[string]string{
		"lib/library.jar":                    string(library),
		"a/Child.class":                      classFor(11, "a/Child", "a/Base"),
		"a/Both.class":                       classFor(11, "a/Both", object),
		"META-INF/versions/21/a/Both.class":  classFor(21, "a/Both", object),
		"META-INF/versions/17/a/Later.class": classFor(17, "a/Later", object),
	}
	plain := writeJar(t, filepath.Join(dir, "plain.jar"), files)
	files["META-INF/MANIFEST.MF"] = "Manifest-Version: 1.0\r\nMulti-Release: true\r\n"
	multi := writeJar(t, filepath.Join(dir, "multi.jar"), files)

	for _, tc := range []struct {
		jar, class string
		// want is the Java that the class needs, or 0 if it is not found.
		jdk, want int
	}{
		{plain, "a.Base", 17, 21},
		{plain, "a.Child", 17, 21},
		{plain, "a.Later", 17, 0},
		{multi, "a.Later", 11, 0},
		{multi, "a.Later", 21, 17},
		{multi, "a.Both", 17, 11},
		{multi, "a.Both", 21, 21},
	} {
		path, err := OpenJob([]string{tc.jar})
		check(t, err)
		class, err := path.JavaOn(tc.class, tc.jdk)
		check(t, err)
		got := 0
		if class != nil {
			got = class.JDK
		} else if hint := path.JavaHint(tc.class); !strings.Contains(hint, "Multi-Release") {
			t.Errorf("%v: the hint is %q", tc, hint)
		}
		if got != tc.want {
			t.Errorf("%v: got %d", tc, got)
		}
		path.Close()
	}
}
