"""build_cases.py FOLDER: all that the tests on a real Windows need, since the linkers are here.

Each folder of `loads` has an app.exe, which either starts or does not.
"""

import shutil
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from support import pe  # noqa: E402
from support.tools import BUILD, write  # noqa: E402

top = Path(sys.argv[1])
shutil.copytree(BUILD / "packages", top, ignore=shutil.ignore_patterns("*linux*", "*.deb"))
shutil.copy(Path(__file__).with_name("on_windows.py"), top)


def case(name, imports=None, **options):
    pe.build(top / "loads" / name / "app.exe", probe=True, imports=imports or {"dep.dll": ["f"]}, **options)
    return top / "loads" / name


pe.build(case("sound") / "dep.dll", exports=["f"])
pe.build(case("other letter case") / "DEP.DLL", exports=["f"])
pe.build(case("Jörg's app") / "löb & co/dep.dll", exports=["f"])
pe.build(case("other architecture") / "dep.dll", exports=["f"], machine="x86")
pe.build(case("no such export") / "dep.dll", exports=["g"])
pe.build(case("no such ordinal", {"dep.dll": ["#7"]}) / "dep.dll", exports=["f"])
pe.build(case("missing grandchild") / "dep.dll", exports=["f"], imports={"gone.dll": ["g"]})
pe.build(case("forwarder to Windows") / "dep.dll", exports=["f=kernel32.Sleep"])
pe.build(case("forwarder to nothing") / "dep.dll", exports=["f=gone.g"])
pe.build(case("known DLL", {"user32.dll": ["MessageBoxA"]}) / "user32.dll", exports=["other"])
pe.build(case("missing assembly", assemblies=["No.Such.Assembly"]) / "dep.dll", exports=["f"])
write(case("not a library") / "dep.dll", "text\n" * 100)
case("API set", {"api-ms-win-core-synch-l1-2-0.dll": ["Sleep"]})
case("unknown API set", {"api-ms-win-core-nothing-l1-1-0.dll": ["Sleep"]})
