schedule:
  - { name: often, cron: "* * * * * *", as: portal }
  - { name: rare, cron: "0 0 29 2 *", as: portal }
steps:
  check: { review: {} }
