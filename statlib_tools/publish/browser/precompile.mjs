// node precompile.mjs PYODIDE_URL FOLDER
// Imports the libraries in FOLDER on Pyodide, which leaves their bytecode in __pycache__ folders.

const [pyodideUrl, folder] = process.argv.slice(2);
const { loadPyodide } = await import(pyodideUrl);
const pyodide = await loadPyodide();
pyodide.mountNodeFS("/libraries", folder);
pyodide.runPython(`
import sys
sys.path.insert(0, "/libraries")
sys.dont_write_bytecode = False
import mpmath, numpy.linalg, numpy.ma, numpy.random, sympy
x = sympy.Symbol("x")
sympy.simplify(sympy.Matrix([x + 1]))  # SymPy imports a good deal more at first use
`);
