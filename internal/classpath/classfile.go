package classpath

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"
)

// The access flags that matter here.
const (
	accPublic    = 0x0001
	accStatic    = 0x0008
	accInterface = 0x0200
	accAbstract  = 0x0400
)

// classFile is the part of a class file that loading by name depends on.
// Its names are binary names, with dots.
type classFile struct {
	name, super string
	interfaces  []string
	flags       int
	// jdk is the oldest Java that loads the file.
	jdk int
	// declaredFlags are the modifiers in the source, which differ from flags for a nested class.
	declaredFlags int
	nested        bool
	// constructors holds the descriptors of the public ones.
	constructors []string
	// getsArguments is true if the code mentions a getArguments, which RoutingStrategy has.
	getsArguments bool
}

// majorBeforeJava1 is a class file's major version less the Java that it stands for: 61 is Java 17.
const majorBeforeJava1 = 44

var errCutShort = errors.New("the class file is cut short")

// classReader reads big-endian values. After its first error it returns zeros.
type classReader struct {
	rest []byte
	pool []constant
	err  error
}

type constant struct {
	tag  int
	data []byte
}

const (
	tagUTF8   = 1
	tagLong   = 5
	tagDouble = 6
	tagClass  = 7
)

// constantSizes gives the size of each fixed-size constant, by its tag.
var constantSizes = [...]int{3: 4, 4: 4, 5: 8, 6: 8, 7: 2, 8: 2, 9: 4, 10: 4, 11: 4, 12: 4, 15: 3, 16: 2, 17: 4, 18: 4, 19: 2, 20: 2}

// parseClass reads the layout of the JVM specification, chapter 4.
func parseClass(data []byte) (*classFile, error) {
	r := &classReader{rest: data}
	if string(r.take(4)) != "\xca\xfe\xba\xbe" {
		return nil, errors.New("it is not a class file")
	}
	r.take(2) // the minor version
	major := r.number(2)
	r.readPool()
	class := &classFile{getsArguments: slices.ContainsFunc(r.pool, func(c constant) bool { return string(c.data) == "getArguments" })}
	class.jdk = major - majorBeforeJava1
	class.flags = r.number(2)
	class.declaredFlags = class.flags
	this := r.number(2)
	class.name = r.className(this)
	if super := r.number(2); super != 0 {
		class.super = r.className(super)
	}
	names := len(class.name)
	r.each(func() {
		name := r.className(r.number(2))
		// Every entry can point at one long constant, so a small file could name gigabytes.
		if names += len(name); names > len(data)*3 {
			r.fail(errors.New("its list of interfaces repeats itself"))
		}
		class.interfaces = append(class.interfaces, name)
	})
	r.each(func() { // fields
		r.take(6)
		r.attributes(nil)
	})
	r.each(func() { // methods
		flags, name, descriptor := r.number(2), r.constant(r.number(2), tagUTF8), r.constant(r.number(2), tagUTF8)
		if flags&accPublic != 0 && string(name) == "<init>" && len(descriptor) <= maxDescriptor {
			class.constructors = append(class.constructors, string(descriptor))
		}
		r.attributes(nil)
	})
	r.attributes(func(name, body []byte) {
		if string(name) != "InnerClasses" {
			return
		}
		inner := &classReader{rest: body}
		inner.each(func() {
			subject := inner.number(2)
			inner.take(4)
			if flags := inner.number(2); subject == this {
				class.nested, class.declaredFlags = true, flags
			}
		})
		r.fail(inner.err)
	})
	if len(r.rest) > 0 {
		r.fail(errors.New("the class file has bytes after its end"))
	}
	return class, r.err
}

// maxDescriptor is far longer than that of any constructor that Flink can call.
const maxDescriptor = 256

func (r *classReader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *classReader) take(n int) []byte {
	if r.err != nil || n < 0 || n > len(r.rest) {
		r.fail(errCutShort)
		return nil
	}
	taken := r.rest[:n]
	r.rest = r.rest[n:]
	return taken
}

func (r *classReader) number(size int) int {
	var padded [4]byte
	copy(padded[4-size:], r.take(size))
	return int(binary.BigEndian.Uint32(padded[:]))
}

// each reads a count, and calls read that many times.
func (r *classReader) each(read func()) {
	for n := r.number(2); n > 0 && r.err == nil; n-- {
		read()
	}
}

func (r *classReader) attributes(visit func(name, body []byte)) {
	r.each(func() {
		name, body := r.constant(r.number(2), tagUTF8), r.take(r.number(4))
		if visit != nil {
			visit(name, body)
		}
	})
}

func (r *classReader) readPool() {
	count := r.number(2)
	r.pool = make([]constant, 1, min(count, len(r.rest))+2)
	for len(r.pool) < count && r.err == nil {
		switch tag := r.number(1); {
		case tag == tagUTF8:
			r.pool = append(r.pool, constant{tag, r.take(r.number(2))})
		case tag < len(constantSizes) && constantSizes[tag] > 0:
			r.pool = append(r.pool, constant{tag, r.take(constantSizes[tag])})
			if tag == tagLong || tag == tagDouble {
				r.pool = append(r.pool, constant{})
			}
		default:
			r.fail(fmt.Errorf("constant %d has the unknown tag %d", len(r.pool), tag))
		}
	}
}

func (r *classReader) constant(index, tag int) []byte {
	if r.err != nil {
		return nil
	}
	if index >= len(r.pool) || r.pool[index].tag != tag {
		r.fail(fmt.Errorf("constant %d is missing or of the wrong kind", index))
		return nil
	}
	return r.pool[index].data
}

func (r *classReader) className(index int) string {
	reference := r.constant(index, tagClass)
	if reference == nil {
		return ""
	}
	return strings.ReplaceAll(modifiedUTF8(r.constant(int(binary.BigEndian.Uint16(reference)), tagUTF8)), "/", ".")
}

// modifiedUTF8 decodes the JVM's encoding, which writes each UTF-16 unit on its own.
func modifiedUTF8(data []byte) string {
	units := make([]uint16, 0, len(data))
	for i := 0; i < len(data); i++ {
		unit := uint16(data[i])
		switch {
		case unit>>5 == 0b110 && i+1 < len(data):
			unit = unit&0x1f<<6 | uint16(data[i+1])&0x3f
			i++
		case unit>>4 == 0b1110 && i+2 < len(data):
			unit = unit&0x0f<<12 | uint16(data[i+1])&0x3f<<6 | uint16(data[i+2])&0x3f
			i += 2
		}
		units = append(units, unit)
	}
	return string(utf16.Decode(units))
}
