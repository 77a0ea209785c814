greeter:
  serves: [people.greet@1]

front-desk:
  calls: [welcome, ask]
  knowledge: { read: [/] }
