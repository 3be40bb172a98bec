import pytest

from tests.support.stories import workspace_of


@pytest.fixture
def workspace(user):
    with workspace_of(user) as workspace:
        yield workspace
