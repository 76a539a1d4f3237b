import ast

from tests import ROOT


def annotations_that_name_a_field(source):
    """Python 3.14 evaluates annotations late, when `date: date` finds the field, not the type."""
    for scope in ast.walk(ast.parse(source)):
        if isinstance(scope, ast.ClassDef):
            fields = [each for each in scope.body if isinstance(each, ast.AnnAssign)]
            members = {ast.unparse(field.target) for field in fields}
            members |= {each.name for each in scope.body if isinstance(each, ast.FunctionDef)}
            for field in fields:
                names = {each.id for each in ast.walk(field.annotation) if type(each) is ast.Name}
                if names & members:
                    yield f"{scope.name}.{ast.unparse(field.target)}"


def test_no_field_hides_a_type_that_its_class_uses():
    example = "class Day:\n date: date\n type: str\n last: date | None"
    assert list(annotations_that_name_a_field(example)) == ["Day.date", "Day.last"]
    hidden = [
        f"{path.relative_to(ROOT)}: {field}"
        for package in ("rally", "leaderboard", "trackgen", "bench")
        for path in (ROOT / package).rglob("*.py")
        for field in annotations_that_name_a_field(path.read_text(encoding="utf-8"))
    ]
    assert hidden == []
