"""Work for python3: imports, parsing and pickling."""

import argparse
import ast
import inspect
import json
import pickle

tree = ast.parse(inspect.getsource(argparse))
json.loads(json.dumps(ast.unparse(pickle.loads(pickle.dumps(tree))).split()))
