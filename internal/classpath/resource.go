package classpath

// Resource returns the first file of a name, as a class loader would, or nil if there is none.
func (p *Path) Resource(name string) ([]byte, error) {
	content, _, err := p.find(name)
	return content, err
}
