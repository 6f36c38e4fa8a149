"""The problem in every test repository, and its fix."""

TEST = "python3 -B test_cart.py"
BROKEN = 'i["cost"]'
FIXED = 'i["price"]'


def solve(agent):
    agent.run(TEST)
    agent.edit("cart.py", BROKEN, FIXED)
    agent.run(TEST)
