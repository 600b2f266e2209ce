package syntax

// skip passes over a token that could not be read.
func (p *parser) skip() Token {
	t := p.take()
	if t.Kind == Word {
		p.Skipped = append(p.Skipped, t.Text)
	}
	return t
}

// atDeclaration reports whether what follows can only be a top-level declaration, or the end of the file.
func (p *parser) atDeclaration() bool {
	first, second, third := p.peek(0), p.peek(1), p.peek(2)
	switch {
	case first.Is("message", "service", "enum", "activity"):
		return second.Kind == Word && third.Is("{", "extends", "rules", "for")
	case first.Is("abstract", "native"):
		return second.Is("message", "service", "function") && third.Kind == Word
	case first.Is("function"):
		return second.Kind == Word && (third.Kind == Word && p.peek(3).Is("(") || third.Is("<"))
	}
	return first.Kind == EOF
}

func (p *parser) atStatementKeyword() bool {
	return p.peek(0).StartsLine &&
		p.at("when", "repeat", "exclusive", "send", "if", "for", "while", "return", "accepts", "returns", "require")
}

// recover moves, if the parser is lost, past the statement or member that began at token first.
func (p *parser) recover(first int) {
	if !p.lost {
		return
	}
	p.lost = false
	for depth := 0; !p.atDeclaration(); {
		if depth == 0 && (p.at("}") || p.next > first && p.atStatementKeyword()) {
			return
		}
		switch t := p.skip(); {
		case t.Is("{"):
			depth++
		case t.Is("}"):
			if depth--; depth == 0 && !p.at("else", "then", "until", "catch", "finally") {
				return
			}
		case t.Is(";") && depth == 0:
			return
		}
	}
}

// openBrace reads a "{". If the heading before it could not be read, the body still can be.
func (p *parser) openBrace() bool {
	if p.accept("{") {
		return true
	}
	p.expected(`"{"`)
	if p.depth > p.maxDepth {
		return false
	}
	p.lost = false
	for !p.at("{", "}", ";") && !p.atDeclaration() && !p.atStatementKeyword() {
		p.skip()
	}
	p.lost = !p.accept("{")
	return !p.lost
}

// braces reads "{", items and "}".
func (p *parser) braces(item func()) Span {
	defer p.deeper()()
	start := p.start()
	if !p.openBrace() {
		return p.since(start)
	}
	open := p.Tokens[p.next-1]
	for !p.accept("}") {
		if p.atDeclaration() {
			p.errorf(open.Span, `this "{" is never closed; a "}" is missing here or in a block inside it`)
			break
		}
		if first := p.next; !p.accept(";") {
			p.operators = 0
			item()
			p.recover(first)
		}
	}
	return p.since(open.Start)
}
