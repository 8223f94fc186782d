package classpath

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"routerctl/internal/suggest"
)

const routingPackage = "org.apache.flink.agents.api.chat.model.routing."

// The interfaces of Flink's extension points.
const (
	JavaExecutor = routingPackage + "CustomRoutingExecutor"
	JavaSignal   = routingPackage + "QualitySignal"
	// JavaOldStrategy was the extension point before PR 1042 made it a final class.
	JavaOldStrategy = routingPackage + "RoutingStrategy"
)

// maxAncestors is far above real hierarchies, which have some dozens of types.
const maxAncestors = 1000

// JavaClass is what reflection would say of a class.
type JavaClass struct {
	// File is where the class was found.
	File string
	// JDK is the oldest Java that loads the class and its ancestors, and Newest names one that needs it.
	JDK    int
	Newest string
	// Ancestors lists the superclasses and interfaces, as far as they could be followed.
	Ancestors []string
	// Missing lists the ancestors that are neither on the path, the JDK's, nor Flink's extension points.
	Missing []string
	// Public is the modifier in the source. Accessible is what the JVM enforces,
	// which also lets a protected nested class through.
	Public, Accessible bool
	// Abstract is true for interfaces too.
	Abstract bool
	// Inner marks a nested class that is not static.
	Inner bool
	// MapConstructor and PlainConstructor are the public (Map) and () constructors.
	MapConstructor, PlainConstructor bool
	// ReadsArguments is true if the class or an ancestor seems to read the strategy's arguments.
	ReadsArguments bool
}

// Is reports whether the class is known to descend from the named type.
func (c *JavaClass) Is(ancestor string) bool { return slices.Contains(c.Ancestors, ancestor) }

// Java is JavaOn for a JDK that is not known, and so may be any.
func (p *Path) Java(name string) (*JavaClass, error) {
	const laterThanAny = 99
	return p.JavaOn(name, laterThanAny)
}

// JavaOn reads the class of that binary name and its ancestors, as that JDK would
// find them. It returns nil if there is none.
func (p *Path) JavaOn(name string, jdk int) (*JavaClass, error) {
	file, where, err := p.classFile(name, jdk)
	if file == nil {
		return nil, err
	}
	class := &JavaClass{
		File:             where,
		Public:           file.declaredFlags&accPublic != 0,
		Accessible:       file.flags&accPublic != 0,
		Abstract:         file.flags&(accAbstract|accInterface) != 0,
		Inner:            file.nested && file.declaredFlags&accStatic == 0,
		MapConstructor:   slices.Contains(file.constructors, "(Ljava/util/Map;)V"),
		PlainConstructor: slices.Contains(file.constructors, "()V"),
	}
	if err := p.addAncestors(class, file, []string{name}, jdk); err != nil {
		return nil, err
	}
	return class, nil
}

func (p *Path) addAncestors(class *JavaClass, file *classFile, descendants []string, jdk int) error {
	if file.jdk > class.JDK {
		class.JDK = file.jdk
		class.Newest = file.name
	}
	class.ReadsArguments = class.ReadsArguments || file.getsArguments
	for _, name := range append([]string{file.super}, file.interfaces...) {
		switch {
		case slices.Contains(descendants, name):
			return fmt.Errorf("%s cannot be loaded: %s is its own ancestor", class.File, name)
		case name == "" || class.Is(name):
			continue
		case len(class.Ancestors) == maxAncestors:
			return fmt.Errorf("%s has more than %d ancestors", class.File, maxAncestors)
		}
		class.Ancestors = append(class.Ancestors, name)
		if strings.HasPrefix(name, "java.") || name == JavaExecutor || name == JavaSignal || name == JavaOldStrategy {
			continue
		}
		parent, _, err := p.classFile(name, jdk)
		if parent != nil {
			err = p.addAncestors(class, parent, append(descendants, name), jdk)
		} else if !strings.HasPrefix(name, "javax.") {
			class.Missing = append(class.Missing, name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func classEntry(name string) string { return strings.ReplaceAll(name, ".", "/") + ".class" }

func (p *Path) classFile(name string, jdk int) (*classFile, string, error) {
	content, where, err := p.findVersioned(classEntry(name), jdk)
	if content == nil {
		return nil, "", err
	}
	file, err := parseClass(content)
	if err != nil {
		return nil, "", fmt.Errorf("%s is damaged: %w", where, err)
	}
	// Java refuses a file that holds another class than its path says.
	if file.name != name {
		return nil, "", nil
	}
	return file, where, nil
}

// JavaHint says what was probably meant by a name that Java does not find, or returns "".
func (p *Path) JavaHint(name string) string {
	const maxName = 1000
	if len(name) > maxName {
		return ""
	}
	dotted := strings.ReplaceAll(strings.TrimSuffix(strings.TrimSpace(name), ".class"), "/", ".")
	for binary := dotted; ; {
		if file, _, _ := p.classFile(binary, 0); file != nil {
			return fmt.Sprintf("did you mean %q?", binary)
		}
		dot := strings.LastIndexByte(binary, '.')
		if dot < 0 {
			break
		}
		binary = binary[:dot] + "$" + binary[dot+1:]
	}
	dir, base := path.Split(classEntry(dotted))
	if entry := p.elsewhere(base); entry != "" {
		content, where, _ := p.find(entry)
		if file, err := parseClass(content); err == nil && classEntry(file.name) == entry {
			return fmt.Sprintf("did you mean %q?", file.name)
		} else if err == nil && strings.HasPrefix(entry, versionsFolder) {
			return fmt.Sprintf("it is at %s, which only a JDK of that version or later reads, "+
				"and only if the manifest says Multi-Release: true", where)
		} else if err == nil {
			return fmt.Sprintf("%s holds %s, which Java looks for at %s from the top of a jar or folder", where, file.name, classEntry(file.name))
		}
	}
	if nearest := p.nearestFile(dir, base); nearest != "" {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	return ""
}

// nearestFile returns the dotted name of the file in dir that is spelt most like base, or "".
func (p *Path) nearestFile(dir, base string) string {
	extension := path.Ext(base)
	var names []string
	for _, file := range p.list(dir) {
		if name, ok := strings.CutSuffix(file, extension); ok {
			names = append(names, name)
		}
	}
	if nearest := suggest.Nearest(strings.TrimSuffix(base, extension), names); nearest != "" {
		return strings.ReplaceAll(dir, "/", ".") + nearest
	}
	return ""
}
