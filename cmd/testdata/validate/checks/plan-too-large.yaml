agents:
  - name: helpdesk
    chat_model_setups:
      - name: big
        clazz: acme.Model
        line: &line A sentence of fifty characters, which is repeated.
        page: &page [*line, *line, *line, *line, *line, *line, *line, *line, *line, *line, *line]
        part: &part [*page, *page, *page, *page, *page, *page, *page, *page, *page, *page, *page]
        book: [*part, *part, *part, *part, *part, *part, *part, *part, *part, *part, *part]
