"""The registry of view classes, keyed by name."""

from asciikmeans.views.cost_curve import CostCurveView
from asciikmeans.views.elbow import ElbowView
from asciikmeans.views.gallery import GalleryView
from asciikmeans.views.ground_truth import GroundTruthView
from asciikmeans.views.members import MembersView
from asciikmeans.views.picture import PictureView
from asciikmeans.views.point_silhouette import PointSilhouetteView
from asciikmeans.views.profile import ProfileView
from asciikmeans.views.side_by_side import SideBySideView
from asciikmeans.views.silhouette import SilhouetteView
from asciikmeans.views.step_views import MainView
from asciikmeans.views.table_view import DistanceTableView
from asciikmeans.views.text_slide import TextView
from asciikmeans.views.view import View

_VIEW_CLASSES = (
    MainView,
    DistanceTableView,
    GalleryView,
    ElbowView,
    SilhouetteView,
    SideBySideView,
    GroundTruthView,
    ProfileView,
    MembersView,
    CostCurveView,
    PointSilhouetteView,
    TextView,
    PictureView,
)

VIEWS: dict[str, type[View]] = {view.name: view for view in _VIEW_CLASSES}
